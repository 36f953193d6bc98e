from django.apps import AppConfig
from django.db.models.signals import post_delete


class ExchangeConfig(AppConfig):
    name = "crowdplatform.exchange"

    def ready(self) -> None:
        from crowdplatform.exchange.files import storage
        from crowdplatform.exchange.importing import undoing
        from crowdplatform.projects.questions import correcting

        post_delete.connect(storage.clear_after_delete, self.get_model("Import"))
        correcting.discarding_answers.connect(undoing.forget)
