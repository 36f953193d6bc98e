"""The OpenAI-compatible servers that the operator has named. The settings import this module."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

#: The name of the endpoint in `CROWDPLATFORM_LLM_URL`.
DEFAULT = "default"
#: The name of the demo's endpoint, which is part of the site and is no language model.
SIMULATED = "simulated"
#: Local servers take any key, such as `none`. Blanking so short a word would spoil replies.
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str = field(default="", repr=False)
    key: str = field(default="", repr=False)
    #: The models that requesters may use here. If there are none, they may name any.
    models: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.host if self.name in (DEFAULT, SIMULATED) else f"{self.name} ({self.host})"

    @property
    def is_simulated(self) -> bool:
        return self.name == SIMULATED

    @property
    def host(self) -> str:
        """The part of the address that requesters may see. The rest could hold a secret."""
        if self.is_simulated:
            return "this site's simulated model"
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def without_key(self, text: str) -> str:
        """Return something that the server sent, with the key blanked if it repeats it."""
        return text.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_SECRET else text
