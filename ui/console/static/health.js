// Each part's state in plain words.
import { setup } from "./setup.js";
import { feedName, station, watch } from "./station.js";
import { make, t, write } from "./words.js";

const PARTS = ["camera", "vision", "voice", "robot"];

export function mount(panel) {
  for (const part of PARTS) {
    const [words, detail] = [make("span", ""), make("small", "")];
    const item = make("li", "", make("b", "", t(`health.${part}`)), words, detail);
    panel.querySelector("#parts").append(item);
    watch(() => {
      const condition = station.connected ? station.health[part] : { state: "unknown" };
      item.dataset.state = condition.state;
      write(words, describe(part, condition.state));
      write(detail, condition.detail ?? "");
    });
  }
}

function describe(part, state) {
  const { fps } = station.health;
  if (state === "ok" && part === "camera") return t(`badge.${feedName()}`);
  if (state === "ok" && part === "vision" && fps >= 0.5) return t("health.fps", { fps: Math.round(fps) });
  if (state === "ok" && part === "robot") return t(setup.simulated ? "health.simulated" : "health.connected");
  return t(`health.${state}`);
}
