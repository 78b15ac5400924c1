"""The values that orgs or Salesforce are known to use in the columns that the models compare."""

ACTION_TYPES = ("ACTION_STEP", "FunctionStep")
END_REASONS = (
    *("CLOSED_TRANSFERRED", "CLOSED_USER_REQUEST", "CLOSED_ACTION", "EXPIRED"),
    *("USER_ENDED", "AGENT_ENDED", "ESCALATED", "TRANSFERRED", "TIMEOUT"),
)
RUNTIME_VARIABLE = r"AgentScriptInternal_.*|__.*__|\$System\..*"
"""The whole name of a variable that the runtime keeps for itself."""

KEYWORDS: dict[tuple[str, str], tuple[str, ...]] = {
    ("participants", "role"): ("USER", "AGENT"),
    ("interactions", "interaction_type"): ("TURN", "SESSION_END"),
    ("messages", "message_type"): ("Input", "Output"),
    ("steps", "step_type"): (
        *ACTION_TYPES,
        *("LLM_STEP", "TOPIC_STEP", "TRUST_GUARDRAILS_STEP", "VARIABLE_UPDATE_STEP", "SESSION_END"),
        *("CLASSIFIER_STEP", "INTERRUPT_STEP", "RELATED_AGENT_STEP", "PLATFORM_ACTION_STEP"),
        *("UserInputStep", "LLMExecutionStep"),
        *("LLM_REASONING_STEP", "TRANSITION_STEP", "TOPIC_CLASSIFICATION_STEP"),
    ),
}
"""By table and column."""
