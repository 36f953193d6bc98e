"""Each catalogue against the strings that are marked in the source. Babel stands in for gettext."""

import gettext
import io
import re
from collections import Counter
from functools import cache

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation import templatize, to_locale

from benchmarks.servers import ROOT

LOCALES = [to_locale(code) for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
SOURCES = {
    "django": [
        "crowdplatform/**/*.py",
        "taxonomy/**/*.py",
        "assignment/kinds/**/*.py",
        "assignment/kinds/*/*.html",
        "templates/**/*.*",
    ],
    "djangojs": ["crowdplatform/static/**/*.js", "assignment/kinds/*/static/*.js"],
}
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_noop": None,
    **{f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext")},
}
#: Placeholders, tags, and any stray percent sign, which would fail when the message is filled in.
MARKUP = re.compile(r"%\(\w+\)\w|%.?|<[^>]*>")

every_catalogue = pytest.mark.parametrize(
    ("locale", "domain"), [(locale, domain) for locale in LOCALES for domain in SOURCES]
)


@cache
def marked(domain):
    found = set()
    for path in (path for pattern in SOURCES[domain] for path in ROOT.glob(pattern)):
        source = path.read_text(encoding="utf-8")
        if "gettext" not in source and "i18n" not in source:
            continue
        if path.suffix not in (".py", ".js"):
            source = re.sub(r"(?m)^\s+", "", templatize(source))
        language = "javascript" if path.suffix == ".js" else "python"
        file, options = io.BytesIO(source.encode()), {"template_string": True}
        found |= {message for _, message, *_ in extract(language, file, KEYWORDS, options=options)}
    return found


def read(locale, domain, suffix):
    [folder] = settings.LOCALE_PATHS
    with (folder / locale / "LC_MESSAGES" / f"{domain}.{suffix}").open("rb") as file:
        return read_po(file) if suffix == "po" else read_mo(file)


def as_tuple(texts):
    return (texts,) if isinstance(texts, str) else tuple(texts)


def translations(catalogue):
    usable = (message for message in catalogue if message.id and not message.fuzzy)
    return {as_tuple(m.id): as_tuple(m.string) for m in usable if all(as_tuple(m.string))}


@every_catalogue
def test_every_marked_string_is_translated_and_no_other(locale, domain):
    assert set(translations(read(locale, domain, "po"))) == set(map(as_tuple, marked(domain)))


@every_catalogue
def test_the_compiled_catalogue_is_up_to_date(locale, domain):
    assert translations(read(locale, domain, "mo")) == translations(read(locale, domain, "po"))


@every_catalogue
def test_a_translation_keeps_the_placeholders_and_the_tags(locale, domain):
    catalogue = read(locale, domain, "po")
    numbers_by_form = Counter(map(gettext.c2py(catalogue.plural_expr), range(200)))
    for english, forms in translations(catalogue).items():
        is_plural, wanted = len(english) > 1, Counter(MARKUP.findall(english[-1]))
        assert len(forms) == (catalogue.num_plurals if is_plural else 1), english
        for index, form in enumerate(forms):
            found = Counter(MARKUP.findall(form))
            lost = list((wanted - found).elements())
            # A form for just one number may spell it out, as Arabic does for one and two.
            spells_it_out = is_plural and numbers_by_form[index] == 1 and len(lost) == 1
            assert not found - wanted, form
            assert not lost or (spells_it_out and lost[0].startswith("%(")), form
