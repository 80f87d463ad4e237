// The line that waits for a decision. The card keeps to one proposal, and never leaves one that is being edited.
import { command } from "./server.js";
import { setup } from "./setup.js";
import { now, proposals, station, watch } from "./station.js";
import { onEnter, t, who, whyLocal, write } from "./words.js";

const SETTLE_MS = 600; // a click this soon after one proposal gave way to another was meant for the first

export function mount(panel) {
  const find = (id) => panel.querySelector(`#${id}`);
  const [line, approve, reject, dismiss] = ["line", "approve", "reject", "dismiss"].map(find);
  let shown = null;
  let shownIsPending = false;
  let lockedUntil = 0;
  let deciding = false;

  const isEditing = () => shown && (document.activeElement === line || line.value !== shown.text);

  function show(proposal) {
    if (shown) lockedUntil = performance.now() + SETTLE_MS;
    shown = proposal;
    line.blur();
    if (!shown) return;
    line.value = shown.text;
    find("trigger").textContent = `${who(shown)}: ${t(`cue.${shown.trigger}`)}`;
    find("intent").textContent = t(`intent.${shown.intent}`);
    find("gesture").textContent = t(`gesture.${shown.gesture ?? "none"}`);
  }

  function render() {
    const pending = proposals().filter(({ state }) => state === "pending");
    const isShown = ({ id, created_at }) => id === shown?.id && created_at === shown.created_at;
    if (!pending.some(isShown) && !isEditing() && !deciding) show(pending[0] ?? null);
    shownIsPending = pending.some(isShown);

    find("pending").hidden = !shown;
    find("no-proposal").hidden = Boolean(shown);
    panel.classList.toggle("waiting", shownIsPending);
    write(find("no-proposal"), t(station.stopped ? "stop.stopped" : `proposal.none_${station.mode}`));

    const over = Boolean(shown) && !shownIsPending && !deciding;
    const others = pending.length - Number(shownIsPending);
    const state = proposals().find(isShown)?.state ?? "expired";
    const note = over ? t("proposal.over", { state: t(`state.${state}`) }) : "";
    const notes = [note, others && t("proposal.more", { count: others }), shown && !over && whyLocal({ fallback: shown.fallback })];
    write(find("proposal-note"), notes.filter(Boolean).join(" ") || t("proposal.hint"));
    approve.disabled = reject.disabled = !shownIsPending || deciding || performance.now() < lockedUntil;
    reject.hidden = over;
    dismiss.hidden = !over;

    const left = shownIsPending ? Math.max(0, shown.expires_at - now()) : 0;
    write(find("time-left"), shownIsPending ? t("proposal.time_left", { seconds: Math.ceil(left) }) : "");
    panel.querySelector(".timer i").style.scale = `${shown ? left / (shown.expires_at - shown.created_at) : 0} 1`;
  }

  async function decide(verb, body) {
    if (approve.disabled) return;
    deciding = true;
    render();
    const { id } = shown;
    if (await command("POST", `/proposals/${id}/${verb}`, body)) show(null);
    deciding = false;
    render();
  }

  const approveShown = () => decide("approve", { text: line.value });
  line.maxLength = setup.max_text_chars;
  onEnter(line, approveShown);
  approve.onclick = approveShown;
  reject.onclick = () => decide("reject");
  dismiss.onclick = () => show(null);
  watch(render);
  setInterval(() => station.health && render(), 200);
}
