from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "crowdplatform.search"

    def ready(self) -> None:
        from crowdplatform.projects.questions import correcting
        from crowdplatform.search import pages

        correcting.content_changed.connect(
            lambda project, questions, **_: pages.outdate(project, questions), weak=False
        )
