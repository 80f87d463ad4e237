// Each part's state in plain words.
import { microphone } from "./microphone.js";
import { setup } from "./setup.js";
import { feedName, station, watch } from "./station.js";
import { make, t, write } from "./words.js";

const PARTS = ["camera", "vision", "microphone", "hearing", "items", "model", "voice", "robot"];

export function mount(panel) {
  for (const part of PARTS) {
    const [words, detail] = [make("span", ""), make("li", "")];
    const item = make("li", "", make("b", "", t(`health.${part}`)), words);
    item.dataset.part = part;
    panel.querySelector("#faults").append(detail);
    panel.querySelector("#parts").append(item);
    watch(() => {
      const condition = station.connected ? conditionOf(part) : { state: "unknown" };
      item.dataset.state = condition.state;
      write(words, describe(part, condition.state));
      write(detail, condition.detail ? t("health.detail", { part: t(`health.${part}`), detail: condition.detail }) : "");
    });
  }
}

// Only the browser knows whether its microphone is off by choice, and why it would not start.
function conditionOf(part) {
  if (part !== "microphone" || !setup.browser_microphone || station.microphone_supplied) return station.health[part];
  if (microphone.problem === "asking") return { state: "waiting", detail: t("microphone.asking") };
  return microphone.problem ? { state: "failed", detail: t(`microphone.${microphone.problem}`) } : { state: "off" };
}

function describe(part, state) {
  const { fps } = station.health;
  if (state === "ok" && part === "camera") return t(feedName() === "replay" ? "health.replay" : `badge.${feedName()}`);
  if (state === "ok" && part === "vision" && fps >= 0.5) return t("health.fps", { fps: Math.round(fps) });
  if (state === "ok" && part === "robot") return t(setup.simulated ? "health.simulated" : "health.connected");
  if (state === "ok" && part === "microphone") return t("health.listening");
  if (state === "lost" && part === "microphone") return t("health.silent");
  if (state === "waiting" && ["items", "model"].includes(part)) return t("health.unasked");
  return t(`health.${state}`);
}
