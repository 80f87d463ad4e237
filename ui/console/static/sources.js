// The buttons that choose where the picture comes from.
import { mountClip } from "./clip.js";
import { command } from "./server.js";
import { station, watch } from "./station.js";
import { stopSupply, supply, supplyWebcam } from "./supply.js";
import { t, write } from "./words.js";

export function mount(panel) {
  const [webcam, sample] = [panel.querySelector("#webcam"), panel.querySelector("#sample")];
  const isReplay = () => station.health.source === "sample";
  let opening = true;

  webcam.onclick = () => (supply.feed === "webcam" ? stopSupply() : supplyWebcam({ insist: true }));
  sample.onclick = () => command(isReplay() ? "DELETE" : "POST", "/console/sample");
  watch(() => {
    const { source, camera } = station.health;
    // Only when the page opens: later on, a watcher's camera must not switch itself on.
    if (opening && source === "browser" && !station.feed) queueMicrotask(() => supplyWebcam({ insist: false }));
    opening = false;
    write(webcam, t(supply.feed === "webcam" ? "sources.webcam_off" : "sources.webcam_on"));
    write(sample, t(isReplay() ? "sources.end_sample" : "sources.sample"));
    sample.classList.toggle("primary", camera.state !== "ok");
  });
  mountClip(panel);
}
