"""From cues and words to proposals. Synchronous and handed the time, so that it runs on a virtual clock too."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

from engine.cues.readings import Reading
from engine.cues.vocabulary import Cue
from engine.dialogue.conversation import FAREWELL, Conversation, Trigger
from engine.dialogue.history import Line, Role, Turn
from engine.dialogue.intents import Intent
from engine.dialogue.phrases import Phrasebook, Plan
from engine.dialogue.reasons import Reason
from engine.dialogue.remarks import classify
from engine.settings import Mode, Settings
from engine.station import events, manners
from engine.station.errors import ConflictError
from engine.station.ledger import Ledger
from engine.station.proposal import OPERATOR, PRESENT, SPEECH, Proposal, State, checked_text
from engine.station.visit import Visit
from engine.station.visits import Visits
from robot.gestures import Gesture

VIRTUAL_CUE_S = 1.0  # how long a simulated gesture is taken to last
RECENT_TEXTS = 64


class Core:
    def __init__(self, settings: Settings, phrases: Phrasebook, emit: Callable[[events.Event], None]) -> None:
        self.mode = settings.mode
        self.stopped = False
        self.proposals = Ledger(self._proposal_changed)
        new_conversation = partial(Conversation, phrases, settings.extra_cues)
        self.tracked = Visits(False, new_conversation, self._visit_changed)
        self.virtual = Visits(True, new_conversation, self._visit_changed)
        self._settings = settings
        self._phrases = phrases
        self._emit = emit
        self._random = Random(settings.seed)
        self._recent_texts: deque[str | None] = deque(maxlen=RECENT_TEXTS)

    def tick(self, now: float) -> None:
        """Lets time pass. Every command does this first, so none acts on something overdue."""
        self.tracked.end_gone(now)
        self.virtual.end_gone(now)
        self.proposals.expire(now)

    # Visitors

    def see(self, reading: Reading, now: float) -> None:
        self.tick(now)
        in_view = []
        for person in sorted(reading.people, key=lambda each: each.distance_m):
            visit = self.tracked.meet(person.id, now)
            visit.observe(person, now)
            in_view.append(visit)
        started = [(self.tracked.meet(event.person, now), event) for event in reading.started]
        for visit, event in sorted(started, key=lambda pair: pair[0].distance_m):
            self._emit(events.CueFired(now, visit.person, False, event.cue, event.score, event.shape))
            self._cue(visit, event.cue, now)
        for visit in in_view:
            visit.cue_seen_at |= {event.cue: now for event in reading.running if event.person == visit.person}
            self._greet_unasked(visit, now)

    def simulate_cue(self, person: int, cue: Cue, now: float) -> Proposal | Reason:
        visit = self._meet_virtual(person, now)
        self._emit(events.CueFired(now, person, True, cue, 1.0))
        outcome = self._cue(visit, cue, now)
        visit.cue_seen_at[cue] = now + VIRTUAL_CUE_S
        if cue is Cue.WALKED_AWAY:
            self.virtual.end(visit, now)
        return outcome

    def simulate_speech(self, person: int, text: str, now: float) -> Proposal | Reason:
        text = checked_text(text)
        visit = self._meet_virtual(person, now)
        self._emit(events.Heard(now, person, True, text))
        return self._answer(visit, Turn(Role.CUSTOMER, text), classify(text), SPEECH, now)

    def reset(self, now: float) -> None:
        self.proposals.clear(now)
        self.tracked.forget_all(now)
        self.virtual.forget_all(now)
        self._random.seed(self._settings.seed)
        self._recent_texts.clear()
        self._emit(events.Cleared(now))

    # The operator

    def set_mode(self, mode: Mode, now: float) -> None:
        self.mode, self.stopped = mode, False
        if mode is Mode.SUPERVISED:
            self.proposals.withdraw(lambda proposal: proposal.automatic, now)
        self._emit(events.ModeChanged(now, self.mode, self.stopped))

    def stop(self, now: float) -> None:
        self.stopped = True
        self.proposals.withdraw_all(now)
        self._emit(events.ModeChanged(now, self.mode, self.stopped))

    def say(self, text: str | None, gesture: Gesture | None, now: float) -> Proposal:
        self._require_running(now)
        words = None if gesture and not (text or "").strip() else checked_text(text or "")
        if self.proposals.full:
            raise ConflictError("Too many lines are waiting. Try again when the robot has caught up.")
        line = Line(Intent.OTHER, words, gesture)
        proposal = self.proposals.add(None, False, OPERATOR, line, now, self._settings.proposal_lifetime_s)
        return self.proposals.approve(proposal, now)

    def approve(self, proposal_id: int, text: str | None, now: float) -> Proposal:
        self._require_running(now)
        proposal = self.proposals.pending(proposal_id)
        return self.proposals.approve(proposal if text is None else replace(proposal, text=checked_text(text)), now)

    def reject(self, proposal_id: int, now: float) -> Proposal:
        self.tick(now)
        return self.proposals.publish(self.proposals.pending(proposal_id), now, state=State.REJECTED)

    def _require_running(self, now: float) -> None:
        self.tick(now)
        if self.stopped:
            raise ConflictError("The robot is stopped. Choose a mode to resume.")

    # Answering

    def _meet_virtual(self, person: int, now: float) -> Visit:
        self.tick(now)
        visit = self.virtual.meet(person, now)
        visit.seen_at = now
        return visit

    def _cue(self, visit: Visit, cue: Cue, now: float) -> Proposal | Reason:
        if cue is Cue.WALKED_AWAY:
            self._withdraw_lines(visit, now)
            if visit.greeting and visit.greeting.state is State.EXPIRED:
                visit.greeting = None  # they never heard it, so coming back earns another
        return self._answer(visit, Turn(Role.CUSTOMER, cue.token), cue, cue.value, now)

    def _answer(self, visit: Visit, turn: Turn, trigger: Trigger, name: str, now: float) -> Proposal | Reason:
        visit.conversation.hear(turn)
        plan = self._decide(visit, trigger, now)
        if isinstance(plan, Plan):
            return self._propose(visit, trigger, name, plan, now)
        self._emit(events.Unanswered(now, visit.person, visit.virtual, name, plan))
        return plan

    def _greet_unasked(self, visit: Visit, now: float) -> None:
        """For someone who is simply there, or whose approach began too far away to answer."""
        approaching = visit.since(Cue.APPROACHED, now) == 0
        if visit.greeting is None and (approaching or visit.settled):
            plan = self._decide(visit, Cue.APPROACHED, now)
            if isinstance(plan, Plan):
                self._propose(visit, Cue.APPROACHED, Cue.APPROACHED.value if approaching else PRESENT, plan, now)

    def _decide(self, visit: Visit, trigger: Trigger, now: float) -> Plan | Reason:
        plan = Reason.STOPPED if self.stopped else visit.conversation.plan(trigger)
        if isinstance(plan, Reason):
            return plan
        reason = manners.objection(visit, trigger, plan, self._company(visit), now)
        if reason is Reason.WITH_GROUP and plan != FAREWELL:
            visit.share(manners.group_greeting(visit, trigger, self._company(visit), now))
        return reason or (Reason.BUSY if self.proposals.full else plan)

    def _propose(self, visit: Visit, trigger: Trigger, name: str, plan: Plan, now: float) -> Proposal:
        self.proposals.withdraw(lambda old: old.id in visit.lines and old.state is State.PENDING, now, State.SUPERSEDED)
        previous = visit.last_line.text if visit.last_line else None
        line = self._phrases.word(plan, [*self._recent_texts, previous], self._random)
        self._recent_texts.append(line.text)
        lifetime_s = self._settings.farewell_lifetime_s if plan == FAREWELL else self._settings.proposal_lifetime_s
        proposal = self.proposals.add(visit.person, visit.virtual, name, line, now, lifetime_s)
        visit.conversation.answered(trigger)
        visit.lines[proposal.id] = visit.last_line = proposal
        if plan == FAREWELL:
            visit.farewell_id = proposal.id
        elif not visit.conversation.greeted:
            for member in (visit, *manners.companions(visit, self._company(visit), now)):
                member.greeting = proposal
        if self.mode is Mode.AUTONOMOUS:
            return self.proposals.approve(proposal, now, automatic=True)
        return self.proposals.publish(proposal, now)

    def _company(self, visit: Visit) -> list[Visit]:
        return (self.virtual if visit.virtual else self.tracked).all()

    def _withdraw_lines(self, visit: Visit, now: float) -> None:
        """They have left: only a farewell may still follow them."""
        self.proposals.withdraw(lambda line: line.id in visit.lines and line.id != visit.farewell_id, now)

    def _visit_changed(self, visit: Visit, now: float) -> None:
        if not visit.present:
            self._withdraw_lines(visit, now)
        self._emit((events.VisitStarted if visit.present else events.VisitEnded)(now, visit.person, visit.virtual))

    def _proposal_changed(self, proposal: Proposal, now: float) -> None:
        for visit in (*self.tracked.all(), *self.virtual.all()):
            visit.follow(proposal, now)
        self._emit(events.ProposalChanged(now, proposal))
