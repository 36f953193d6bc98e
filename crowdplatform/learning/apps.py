from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "crowdplatform.learning"

    def ready(self) -> None:
        from crowdplatform.learning import vectors
        from crowdplatform.projects.questions import correcting

        correcting.content_changed.connect(
            lambda project, questions, keeps_meaning, **_: vectors.outdate(
                project, questions, keeps_own=keeps_meaning
            ),
            weak=False,
        )
