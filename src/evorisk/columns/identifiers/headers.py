"""What a header says of a column that tells people or rows apart."""

import re
from functools import lru_cache

from evorisk.tables.spelling import folded

_PERSON = "patient|pat|pt|subject|subj|participant|person|client|member|rand|chart|nhs"
_THING = "case|record|study|sample|serial|row|hospital|card|visit|admission"
_NUMBER = "id|no|nr|num|number|code"
_BARE_PERSON = re.compile(rf"^(?!pt$)({_PERSON})$")  # PT is also the prothrombin time.
PATIENT = re.compile(
    rf"\b({_PERSON}) ?({_NUMBER})\b|{_BARE_PERSON.pattern}|\b(seqn|mrn|ssn|[ep]id)\b"
    r"|usubjid|证号|病历号|患者.?号"
)
IDENTIFIER = re.compile(
    rf"\b(ids?|identifier|uu?id|unnamed|(tele)?phone|({_THING}) ?({_NUMBER}))\b"
    rf"|^({_THING}|no|nr|number|index)$|编号|序号|卡号|住院号|体检号|电话"
)
NAME = re.compile(
    rf"^(({_PERSON}|first|last|full|given|middle|family|sur|fore)( s)? ?)?name"
    rf"( (first|last|given|family|of .*({_PERSON})))?$"
    r"|^(nom|nombre|nome|prénom|apellidos?|(vor|nach)name)$|姓名"
)
# These are not the patient's own, so they neither group the folds nor key the results.
SHARED = re.compile(r"doctor|physician|provider|nurse|site|clinic|cent(er|re)|ward|phone|医生|电话")
# These point at a person outside the hospital, so results never carry them unasked.
PERSONAL = re.compile(
    r"\b(ssn|social|passport|national|tel|telefon\w*|mobile|cell|handy|fax|login|user|zip|plz)\b"
    r"|post ?(al )?code|mail|address|身份证|手机"
)
# Under these, only a person can say that numbers are no measurement.
MEASUREMENT = re.compile(
    r"\b(age|days?|weeks?|months?|years?|time|count|score|rank|steps|income|salary|cost|dose"
    r"|platelets?|plt|[cm]m|k?g|mg|ml|kcal)\b|height|weight|length|身高|体重|年龄"
)
# Relatives belong in one fold, but their common number is no key.
HOUSEHOLD = re.compile(r"house|haushalt|\bhh|family|mother|father|parent|家庭|户")
# A count of the rows means nothing in another file.
POSITION = re.compile(r"^(unnamed.*|index|row.*|no|nr|number|column \d+)$|序号")


@lru_cache(8_192)  # Many patterns are tried on each header.
def header_words(name: str) -> str:
    """Fold a header to plain words, so that `PatientID` and `patient_id` are alike."""
    return " ".join(re.findall(r"[^\W_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def says(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.search(header_words(name)))


def bars_a_key(name: str) -> bool:
    """Say whether the header speaks of a personal detail, or of what several people share."""
    return any(says(pattern, name) for pattern in (NAME, PERSONAL, SHARED, HOUSEHOLD))


def names_a_key(name: str) -> bool:
    """Say whether the header is surely that of a code. A bare "Patient" may stand over names."""
    coded = says(PATIENT, name) or says(IDENTIFIER, name)
    return coded and not says(_BARE_PERSON, name) and not bars_a_key(name)
