from django.apps import AppConfig


class ResultsConfig(AppConfig):
    name = "crowdplatform.results"

    def ready(self) -> None:
        from crowdplatform.projects.questions import correcting
        from crowdplatform.results.delivered import holding

        correcting.content_changed.connect(
            lambda project, questions, **_: holding.release(project, (q.number for q in questions)),
            weak=False,
        )
