from django.apps import AppConfig


class LlmConfig(AppConfig):
    name = "crowdplatform.llm"
    verbose_name = "Language models"

    def ready(self) -> None:
        from crowdplatform.llm import finality, queue
        from crowdplatform.projects.questions import correcting
        from crowdplatform.results.delivered import recording

        correcting.discarding_answers.connect(queue.forget)
        correcting.content_changed.connect(queue.forget_unanswered)
        recording.is_at_work.connect(finality.has_more_to_come)
