"""The customers, and what agents and failing systems say to them.

Personal details are plentiful, to show where they leak, and are from ranges reserved for fiction.
"""

from random import Random

WELCOME = "Hello! I am an automated assistant. What can I do for you today?"
AFTERTHOUGHT = "It is rather urgent."
FOLLOW_UP = "Is there anything else that I can do?"
LONGEST_UTTERANCE_MS = 4_000

PRODUCTS = ("tent", "rain jacket", "sleeping bag", "stove", "headlamp", "backpack", "water filter")
_GIVEN_NAMES = ("Amara", "Bruno", "Chen", "Dalia", "Emil", "Farah", "Goran", "Hana", "Ines", "Jun")
_SURNAMES = ("Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Rowan", "Spruce", "Willow")
_TIERS = ("Standard", "Standard", "Standard", "Silver", "Silver", "Gold", "Trade")

_REPLIES = (
    "Thank you, {name}. I have found it, and have sent the details to {email}.",
    "That is done. You will get a text on {phone} within the hour.",
    "Here is what I found about the {product}:\n- it has a two-year warranty\n- repairs are free",
    "I can help with that. Is this about order {order}?",
)
_APOLOGY = "I am sorry, {name}, that did not work. I can try again, or pass you to a colleague."
_ACTION_ERRORS = (
    "No record matches '{order}'",
    "The callout timed out after {number} ms",
    "INSUFFICIENT_ACCESS: the running user cannot read 500Xk0000{number}AB",
    "No contact has the email address {email}",
    "Could not send a code to {phone}",
)


def customer(rng: Random, person: int) -> dict[str, str]:
    """The details of person number `person`, and what they have come about this time."""
    given, surname = _GIVEN_NAMES[person % len(_GIVEN_NAMES)], _SURNAMES[person % len(_SURNAMES)]
    product = rng.choice(PRODUCTS)
    return {
        "name": f"{given} {surname}",
        "email": f"{given}.{surname}{person}@example.com".lower(),
        "phone": f"+1 {201 + person // 100}-555-01{person % 100:02d}",
        "tier": _TIERS[person % len(_TIERS)],
        "order": f"ORD-{rng.randrange(100_000, 1_000_000)}",
        "product": product,
        "query": f"{product} guide",
    }


def reply(rng: Random, customer: dict[str, str], has_failed: bool) -> str:
    return (_APOLOGY if has_failed else rng.choice(_REPLIES)).format_map(customer)


def action_error(rng: Random, customer: dict[str, str]) -> str:
    return rng.choice(_ACTION_ERRORS).format(number=rng.randrange(1_000, 10_000), **customer)


def model_error(rng: Random) -> str:
    return f"The model is over its rate limit; retry in {rng.randrange(2, 60)} seconds"


def outage_error(customer: dict[str, str]) -> str:
    """An error that only planted incidents give, so that it shows as a new pattern."""
    return f"The upstream service is unavailable (HTTP 503) for '{customer['order']}'"
