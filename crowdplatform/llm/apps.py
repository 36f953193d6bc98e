from django.apps import AppConfig


class LlmConfig(AppConfig):
    name = "crowdplatform.llm"
    verbose_name = "Language models"

    def ready(self) -> None:
        from crowdplatform.llm import queue
        from crowdplatform.projects.questions import correcting

        correcting.discarding_answers.connect(queue.forget)
        correcting.content_changed.connect(queue.forget_unanswered)
