from .options import StoreOptions, require_a_pty
from .output import paint
from .verdicts import print_audit


def command(store: StoreOptions) -> None:
    """See the whole loop, with no set-up."""
    require_a_pty()
    from ..api.sessions import Session
    from ..recorder import sample_agent

    for name, faults in (("demo-clean", []), ("demo-faulty", ["duplicate-rows"])):
        with Session(sample_agent.command(faults), store=store.path, name=name) as session:
            session.wait_for(sample_agent.READY)
            session.send("50 lines\r")
            session.wait_for("SCROLL-050")
            session.resize(60, 20)
            session.wait_until_settled()
            session.mark("narrow")
        print_audit(session.audit())
    print(paint("\nTry next:", "bold"), "ptyscope show demo-faulty --at narrow --history")
