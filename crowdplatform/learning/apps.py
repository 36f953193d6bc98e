from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "crowdplatform.learning"

    def ready(self) -> None:
        from crowdplatform.learning import readiness, vectors
        from crowdplatform.projects.lifecycle import checks
        from crowdplatform.projects.questions import correcting

        checks.starting.connect(lambda project, **_: readiness.check(project), weak=False)
        correcting.content_changed.connect(
            lambda project, questions, keeps_meaning, **_: vectors.outdate(
                project, questions, keeps_own=keeps_meaning
            ),
            weak=False,
        )
