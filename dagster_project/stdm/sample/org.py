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


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    share: float
    actions: tuple[Action, ...]
    questions: tuple[str, ...]
    """What users ask, with gaps for the customer's details."""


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
_SEARCH = Action("Search_Knowledge", "standardInvocableAction", _RETRIEVAL, 0.01, "query")

_ORDERS = Topic(
    "Order_Status",
    share=5,
    actions=(
        Action("Look_Up_Order", "flow", _PLAIN, 0.02, "order"),
        Action("Track_Shipment", "apex", _CALLOUT, 0.05, "order"),
    ),
    questions=(
        "Where is order {order}? It was due on Tuesday.",
        "I ordered a {product} with {email} and have heard nothing since.",
        "The tracking page says “delivered”, but there is no {product} here 😕",
    ),
)
_RETURNS = Topic(
    "Returns",
    share=3,
    actions=(
        Action("Create_Return_Label", "apex", _CALLOUT, 0.04, "email"),
        Action("Issue_Refund", "flow", _PLAIN, 0.03, "order"),
    ),
    questions=(
        "The {product} is the wrong size.\nCan you send a return label to {email}?",
        'My refund for {order} has said "pending" for a week.',
    ),
)
_BILLING = Topic(
    "Billing",
    share=2,
    actions=(
        Action("Get_Invoice", "flow", _PLAIN, 0.02, "email"),
        Action("Update_Payment_Method", "apex", _CALLOUT, 0.06, "phone"),
    ),
    questions=(
        "This is {name}. I was charged twice for {order}, please call {phone}.",
        "Please move my payments to card 4111 1111 1111 1111.",
    ),
)
_ADVICE = Topic(
    "Product_Advice",
    share=2,
    actions=(_SEARCH,),
    questions=("How do I clean the {product}?", "Is the {product} any good below freezing?"),
)
_ACCESS = Topic(
    "Account_Access",
    share=3,
    actions=(
        Action("Reset_Password", "flow", _PLAIN, 0.03, "email"),
        Action("Open_Ticket", "standardInvocableAction", _PLAIN, 0.01, "phone"),
    ),
    questions=("I am locked out of {email}.", "My sign-in codes no longer reach {phone}."),
)
_POLICIES = Topic(
    "Company_Policies",
    share=2,
    actions=(_SEARCH,),
    questions=("How much leave can I carry over?", "Does the staff discount cover a {product}?"),
)
_QUOTES = Topic(
    "Group_Quotes",
    share=3,
    actions=(Action("Draft_Quote", "generatePromptResponse", Latency(2_200, 4_500), 0.02, "name"),),
    questions=("{name} here. What would our club pay for forty of the {product}?",),
)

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
            topics=(_ORDERS, _RETURNS, _BILLING, _ADVICE),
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
            topics=(_QUOTES, _ADVICE),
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
