"""What is left of an error message outside the lake."""

import random

import pytest

from stdm.lake.extraction import safe_forms

REALISTIC = {
    "STRING_TOO_LONG: Subject: data value too large: I was just diagnosed with lupus and my order "
    "is late (max length=255)": (
        "STRING_TOO_LONG: Subject: data value too large: <*> (max length=<*>)"
    ),
    "FIELD_CUSTOM_VALIDATION_EXCEPTION: Patient Jane Doe born 1981-03-14 is not eligible": (
        "FIELD_CUSTOM_VALIDATION_EXCEPTION: Patient <*> is not eligible"
    ),
    "System.DmlException: Insert failed. First exception on row 0; first error: "
    "REQUIRED_FIELD_MISSING, Required fields are missing: [LastName, Tier__c]": (
        "System.DmlException: Insert failed. First exception on row <*>; first error: "
        "REQUIRED_FIELD_MISSING, Required fields are missing: [LastName, Tier__c]"
    ),
    "UNABLE_TO_LOCK_ROW, unable to obtain exclusive access to this record or 1 records: "
    "500AB000000abcDYAQ": (
        "UNABLE_TO_LOCK_ROW, unable to obtain exclusive access to this record or <*> records: <*>"
    ),
    "System.LimitException: Too many SOQL queries: 101": (
        "System.LimitException: Too many SOQL queries: <*>"
    ),
    "System.NullPointerException: Attempt to de-reference a null object": None,
    "System.QueryException: List has no rows for assignment to SObject": None,
    "System.CalloutException: You have uncommitted work pending. Please commit or rollback": None,
    "INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY: insufficient access rights on "
    "cross-reference id: 0015e00000AbCdE": (
        "INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY: insufficient access rights on "
        "cross-reference id: <*>"
    ),
    "INVALID_EMAIL_ADDRESS: Email: invalid email address: jane at the office": (
        "INVALID_EMAIL_ADDRESS: Email: invalid email address: <*>"
    ),
    "INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST: bad value for restricted picklist field: Heart "
    "failure": (
        "INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST: bad value for restricted picklist field: <*>"
    ),
    "DUPLICATE_VALUE: duplicate value found: Key__c duplicates value on record with id: "
    "003xx000004TmiQ": (
        "DUPLICATE_VALUE: duplicate value found: Key__c duplicates value on record with id: <*>"
    ),
    "INVALID_FIELD: No such column 'Loyalty__c' on entity 'Contact'": (
        "INVALID_FIELD: No such column Loyalty__c on entity <*>"
    ),
    "Unauthorized endpoint, please check Setup. endpoint = https://erp.shop.test/a?name=Jane": (
        "Unauthorized endpoint, please check Setup. endpoint = <*>"
    ),
    "Callout failed with HTTP 401: api_key=sk-live-9f2 was rejected": (
        "Callout failed with HTTP 401: api_key=<*> was rejected"
    ),
    "503 Service Unavailable: upstream timed out after 30000 ms": (
        "503 Service Unavailable: upstream timed out after <*> ms"
    ),
    "No contact found for tel-4155550134": "No contact found for <*>",
    "Refund to de89 3704 0044 0532 0130 00 was declined": "Refund to <*> was declined",
    "An unhandled fault has occurred in this flow: Get_Order_Status (Acme.RateException)": (
        "An unhandled fault has occurred in this flow: Get_Order_Status (RateException)"
    ),
    "Der Kunde Jürgen von der Heide, Lindenstraße 4, wurde nicht gefunden": (
        "Der Kunde <*>, wurde nicht gefunden"
    ),
    "Pflichtfelder fehlen: [AccountId]": None,
    "Erforderliche Felder fehlen: [Nachname, Geburtsdatum]": None,
    "Required fields are missing: [Birthdate, Salutation, MailingStreet]": None,
    "Unauthorized endpoint, please check Setup->Security->Remote site settings.": None,
    "Zeitüberschreitung bei der Anfrage für „Käthe Groß“": (
        "Zeitüberschreitung bei der Anfrage für <*>"
    ),
}

PRIVATE = [
    *("Jane", "Mary Jane Watson", "JANE DOE", "JANE_DOE", "jane_doe", "jane.doe", "JaneDoe"),
    *("McDonald", "DeShawn", "DeLarge", "O'Brien", "Maria de la Cruz", "Smith-Jones", "山田太郎"),
    *("Mark", "Will", "Bill Page", "will long", "Max Grant", "May", "Sally Field", "Justin Case"),
    *("Mr. Lead", "Dr. Key Stone", "Herr Zeit", "Frau Dr. Wert"),
    *("HIV", "ALS", "MS", "ADD", "hepatitis A", "breast cancer", "Иван Петров"),
    *("404 Elm Street, Springfield, IL 62704", "503", "1981-03-14", "078-05-1120"),
    *("order.service.org", "first.case@mail.test", "https://shop.test/order?status=open"),
    *("(415) 555-0123", "+44 (20) 7946 0958", "4111 1111 1111 1111", "GB82WEST12345698765432"),
    *("'the order is not valid'", '"no access"', "„kein Zugriff“", "p4:ss!w0rd"),
    *("<email>", "<phone>", "<card>", "<ssn>", "<iban>"),
]


def test_realistic_errors_stay_useful_to_read():
    assert safe_forms(REALISTIC) == {whole: safe or whole for whole, safe in REALISTIC.items()}


@pytest.mark.parametrize("error", ["No record for {} was found", "Kunde {} ist gesperrt"])
def test_errors_that_differ_only_in_what_is_private_have_one_form(error):
    forms = safe_forms(map(error.format, PRIVATE))
    assert forms == dict.fromkeys(forms, error.format("<*>"))


def test_unlike_errors_stay_apart():
    errors = [
        *(f"Bestellung 17 {how}" for how in ("ist gesperrt", "nicht gefunden", "wurde storniert")),
        *(f"Order 17 {how}" for how in ("is locked", "not found", "was cancelled")),
        *("Commande 17 introuvable", "Pedido 17 no encontrado"),
        *("Callout failed: HTTP 404", "Callout failed: HTTP 503", "StatusCode=429"),
        *("Upstream returned 404", "Upstream returned 503"),
        *(f"{what} ist abgelaufen" for what in ("Kreditkarte", "Gutschein", "Garantie")),
    ]
    assert len(set(safe_forms(errors).values())) == len(errors)


def test_what_only_looks_technical_goes():
    expected = {
        "Order 404 not found": "Order <*> not found",
        "Invalid security code 503": "Invalid security code <*>",
        "Error 415-555-0134": "Error <*>",
        "Login failed, password: open access": "Login failed, password: <*>",
        "Invalid token=secret": "Invalid token=<*>",
        "Could not save: my account is locked and I have no funds": "Could not save: <*>",
        'Could not parse "the card was': "Could not parse <*>",
        "Zażółć": "<*>",
    }
    assert safe_forms(expected) == expected


def test_a_safe_form_is_its_own_safe_form():
    rng = random.Random(1)
    pieces = [*" ".join(REALISTIC).split(), *PRIVATE, *"()[]:,.'\"-="]
    mixed = (rng.choice([" ", " ", ", "]).join(rng.choices(pieces, k=8)) for _ in range(500))
    forms = safe_forms([*REALISTIC, *mixed]).values()
    assert safe_forms(forms) == {form: form for form in forms}
