// What visitors did and said, what the robot answered or why it did not, and a line of the operator's own.
import { command } from "./server.js";
import { setup } from "./setup.js";
import { now, station, watch } from "./station.js";
import { make, onEnter, t, who } from "./words.js";

const rows = new WeakMap(); // a turn that changes is a new object, and so gets a new row

export function mount(panel) {
  const list = panel.querySelector("#turns");
  let following = true; // until the operator scrolls back
  const follow = () => following && (list.scrollTop = list.scrollHeight);
  list.onscroll = () => (following = list.scrollHeight - list.scrollTop - list.clientHeight < 40);
  new ResizeObserver(follow).observe(list);
  watch(() => showTurns(list) && follow());
  mountSay(panel);
}

// Returns whether a row is new.
function showTurns(list) {
  const wanted = station.turns.map((turn) => rows.get(turn) ?? rows.set(turn, row(turn)).get(turn));
  for (const old of [...list.children]) if (!wanted.includes(old)) old.remove();
  const added = wanted.filter((item, index) => list.children[index] !== item && list.insertBefore(item, list.children[index] ?? null));
  return added.length > 0;
}

function row(turn) {
  if (turn.proposal) return robotRow(turn.proposal);
  const deed = turn.cue ? make("span", "cue", t(`cue.${turn.cue}`)) : make("p", "words", turn.text);
  const item = make("li", "visitor", make("small", "", `${who(turn)} · ${clock(turn.time)}`), deed);
  if (turn.reason) item.append(make("small", "reason", t("reason.prefix", { reason: t(`reason.${turn.reason}`) })));
  return item;
}

function robotRow(proposal) {
  const { text, gesture, state, error, person, trigger } = proposal;
  const to = person === null ? t("cue.operator") : t("person.to", { who: who(proposal) });
  const facts = [to, trigger === "present" && t("cue.present"), t(`state.${state}`), error]; // no cue stands above such a line
  const words = make("p", "words", text ?? t(`gesture.${gesture}`));
  return make("li", `sota ${state}`, words, make("small", "", facts.filter(Boolean).join(" · ")));
}

const clock = (time) => new Date(Date.now() - (now() - time) * 1000).toLocaleTimeString(setup.language, { hourCycle: "h23" });

function mountSay(panel) {
  const [text, gesture, send] = ["#say-text", "#say-gesture", "#say"].map((id) => panel.querySelector(id));
  gesture.append(new Option(t("gesture.none"), ""), ...setup.gestures.map((name) => new Option(t(`gesture.${name}`), name)));
  text.maxLength = setup.max_text_chars;
  let sending = false;

  async function say() {
    const words = text.value;
    if (sending || !(words.trim() || gesture.value)) return;
    sending = true;
    const done = await command("POST", "/say", { text: words.trim() || null, gesture: gesture.value || null });
    if (done && text.value === words) text.value = "";
    sending = false;
  }

  send.onclick = say;
  onEnter(text, say);
  watch(() => (send.disabled = station.stopped));
}
