from django.apps import AppConfig


class OpsConfig(AppConfig):
    name = "crowdplatform.ops"

    def ready(self) -> None:
        from crowdplatform.ops import checks  # noqa: F401
