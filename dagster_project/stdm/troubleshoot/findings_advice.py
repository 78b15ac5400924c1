"""What to try first for each rule in `fct_findings`, and for a recurring error."""

ADVICE: dict[str, str] = {
    "topic_loop": "Find the two transitions that undo each other, and put a condition on one.",
    "topic_bouncing": "Make the topics' descriptions disjoint: say in each what the other is for.",
    "many_turns": "Read where the talk stalls. Ask for all inputs at once, or hand over sooner.",
    "repeated_action": "Store the result, and offer the action only while that variable is empty.",
    "missing_input": "Bind the input to a variable, and offer the action only once that is set.",
    "hidden_failure": "Have the action raise an error, or branch on its flag before replying.",
    "variable_cleared": "Check whether a transition or an empty action output resets it.",
    "variable_overwritten": "Two steps write it. Give one its own variable, or guard the second.",
    "unused_action": "Describe the action in the words that users use, or take it off the topic.",
    "withheld_action": "Compare its `available when` condition with the variables at that turn.",
    "router_answered": "Add a topic for such requests, and tell the router only to route.",
    "unanswered_turn": "Look at the turn's last step, and give that path a fallback reply.",
    "ungrounded_reply": "Put the facts in the prompt from an action, and allow 'I do not know'.",
    "low_adherence": "Cut instructions that conflict, and move hard rules from prose into logic.",
    "slow_step": "Check the flow, Apex or retriever behind it at that time, or the prompt's size.",
    "oversized_prompt": "Return fewer fields and passages from actions, and trim the instructions.",
}

ERROR_ADVICE = "Open an example session, and run the failed step again with the input it shows."
