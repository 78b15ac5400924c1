"""The faults that the warehouse found in a session, each with its advice."""

from stdm import duck
from stdm.troubleshoot.findings_advice import ADVICE
from stdm.troubleshoot.session.model import Finding, Session


def add(con: duck.Connection, session: Session) -> None:
    of_turn = {turn.turn_id: turn.findings for turn in session.turns if turn.turn_id}
    rows = con.execute(f"""
        select turn_id, finding, detail from fct_findings
        where session_id = {duck.literal(session.session_id)}
        order by finding, detail""")
    for turn_id, name, detail in rows.fetchall():
        of_turn.get(turn_id, session.findings).append(Finding(name, detail, ADVICE[name]))
