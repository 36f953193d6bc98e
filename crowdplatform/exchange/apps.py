from django.apps import AppConfig
from django.db.models.signals import post_delete


class ExchangeConfig(AppConfig):
    name = "crowdplatform.exchange"

    def ready(self) -> None:
        from crowdplatform.exchange.files import storage

        post_delete.connect(storage.clear_after_delete, self.get_model("Import"))
