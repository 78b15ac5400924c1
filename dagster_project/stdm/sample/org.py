"""The made-up company, an outdoor-gear shop: its agents, their topics and their actions."""

from dataclasses import dataclass
from enum import Enum, auto

from stdm.sample.values import Latency

ORG_ID = "00DXk000001demoMAA"


class Dialect(Enum):
    """The four generations of step payloads, oldest first."""

    INDENTED = auto()
    REPR = auto()
    DOTTED = auto()
    COMPACT = auto()

    @property
    def is_agent_script(self) -> bool:
        return self in (Dialect.DOTTED, Dialect.COMPACT)


@dataclass(frozen=True)
class Action:
    name: str
    kind: str
    latency: Latency
    failure_rate: float
    argument: str
    """The detail of the customer that it is called with."""


@dataclass(frozen=True)
class Intent:
    name: str
    question: str
    """What users ask, with gaps for the customer's details."""
    miss_rate: float = 0.0
    """The share of replies that do not help, though nothing fails."""


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    share: float
    actions: tuple[Action, ...]
    intents: tuple[Intent, ...]


@dataclass(frozen=True, eq=False)
class Agent:
    name: str
    share: float
    type: str
    version: int
    """The version that is live until a recipe releases another."""
    dialect: Dialect
    channels: tuple[str, ...]
    topics: tuple[Topic, ...]
    serves_employees: bool = False
    keyless_rate: float = 0.0
    """The share of its turns whose key is `NOT_SET`."""


_PLAIN, _CALLOUT, _RETRIEVAL = Latency(300, 650), Latency(900, 2_400), Latency(4_900, 9_500)
SEARCH = Action("Search_Knowledge", "standardInvocableAction", _RETRIEVAL, 0.01, "query")

_ORDERS = Topic(
    "Order_Status",
    share=5,
    actions=(
        Action("Look_Up_Order", "flow", _PLAIN, 0.02, "order"),
        Action("Track_Shipment", "apex", _CALLOUT, 0.05, "order"),
    ),
    intents=(
        Intent("Track an Order", "Where is order {order}? It was due on Tuesday."),
        Intent(
            "Confirm an Order", "I ordered a {product} with {email} and have heard nothing since."
        ),
        Intent(
            "Report a Missing Parcel",
            "The tracking page says “delivered”, but there is no {product} here 😕",
        ),
    ),
)
_RETURNS = Topic(
    "Returns",
    share=3,
    actions=(
        Action("Create_Return_Label", "apex", _CALLOUT, 0.04, "email"),
        Action("Issue_Refund", "flow", _PLAIN, 0.03, "order"),
    ),
    intents=(
        Intent(
            "Return an Item",
            "The {product} is the wrong size.\nCan you send a return label to {email}?",
        ),
        Intent("Chase a Refund", 'My refund for {order} has said "pending" for a week.'),
    ),
)
_BILLING = Topic(
    "Billing",
    share=2,
    actions=(
        Action("Get_Invoice", "flow", _PLAIN, 0.02, "email"),
        Action("Update_Payment_Method", "apex", _CALLOUT, 0.06, "phone"),
    ),
    intents=(
        Intent(
            "Dispute a Charge",
            "This is {name}. I was charged twice for {order}, please call {phone}.",
            miss_rate=0.45,
        ),
        Intent("Change Payment Method", "Please move my payments to card 4111 1111 1111 1111."),
    ),
)
ADVICE = Topic(
    "Product_Advice",
    share=2,
    actions=(SEARCH,),
    intents=(
        Intent("Care for a Product", "How do I clean the {product}?"),
        Intent("Choose a Product", "Is the {product} any good below freezing?"),
    ),
)
_ACCESS = Topic(
    "Account_Access",
    share=3,
    actions=(
        Action("Reset_Password", "flow", _PLAIN, 0.03, "email"),
        Action("Open_Ticket", "standardInvocableAction", _PLAIN, 0.01, "phone"),
    ),
    intents=(
        Intent("Unlock an Account", "I am locked out of {email}."),
        Intent("Fix Sign-in Codes", "My sign-in codes no longer reach {phone}."),
    ),
)
_POLICIES = Topic(
    "Company_Policies",
    share=2,
    actions=(SEARCH,),
    intents=(
        Intent("Carry Over Leave", "How much leave can I carry over?", miss_rate=0.15),
        Intent("Use the Staff Discount", "Does the staff discount cover a {product}?"),
    ),
)
_QUOTES = Topic(
    "Group_Quotes",
    share=3,
    actions=(Action("Draft_Quote", "generatePromptResponse", Latency(2_200, 4_500), 0.02, "name"),),
    intents=(
        Intent(
            "Get a Group Quote", "{name} here. What would our club pay for forty of the {product}?"
        ),
    ),
)

RECALL = Intent("Ask About a Recall", "Is my {product} part of the recall?", miss_rate=0.8)
"""An intent of `ADVICE` that comes only once a recipe announces the recall."""

_CHAT = "SCRT2 - EmbeddedMessaging"

AGENTS: dict[str, Agent] = {
    agent.name: agent
    for agent in (
        Agent(
            "Service_Agent",
            share=52,
            type="AgentforceServiceAgent",
            version=3,
            dialect=Dialect.COMPACT,
            channels=(_CHAT, _CHAT, _CHAT, "API"),
            topics=(_ORDERS, _RETURNS, _BILLING, ADVICE),
        ),
        Agent(
            "Phone_Agent",
            share=16,
            type="AgentforceServiceAgent",
            version=2,
            dialect=Dialect.DOTTED,
            channels=("Voice", "PSTN"),
            topics=(_ORDERS, _BILLING),
        ),
        Agent(
            "Staff_Helpdesk",
            share=18,
            type="AgentforceEmployeeAgent",
            version=1,
            dialect=Dialect.INDENTED,
            channels=("LightningDesktopCopilot",),
            topics=(_ACCESS, _POLICIES),
            serves_employees=True,
        ),
        Agent(
            "Sales_Agent",
            share=11,
            type="EinsteinServiceAgent",
            version=5,
            dialect=Dialect.REPR,
            channels=(_CHAT,),
            topics=(_QUOTES, ADVICE),
        ),
        Agent(
            "SearchAgent",
            share=3,
            type="Employee",
            version=1,
            dialect=Dialect.COMPACT,
            channels=("LEX/LDS",),
            topics=(_POLICIES,),
            serves_employees=True,
            keyless_rate=0.4,
        ),
    )
}
