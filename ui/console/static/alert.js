// A customer needs a person, as after a medical question. It stays until someone takes it, on any tab.
import { command } from "./server.js";
import { audio } from "./sound.js";
import { now, station, watch } from "./station.js";
import { clock, make, who } from "./words.js";

const SHOWN = 3;
const FRESH_S = 5; // a tab that opens later shows the call without ringing

export function mount(panel) {
  let newest;
  panel.querySelector("#alert-take").onclick = () => command("POST", "/console/alerts", { until: newest.time });
  watch(() => {
    const calls = station.calls.filter(({ time }) => time > station.alerts_taken_until).slice(-SHOWN);
    if (calls.at(-1) === newest) return;
    newest = calls.at(-1);
    panel.querySelector("#alert").hidden = !newest;
    panel.querySelector("#alert-calls").replaceChildren(...calls.map(row));
    if (newest && now() - newest.time < FRESH_S) ring();
  });
}

const row = (call) => make("li", "", make("small", "", `${who(call)} · ${clock(now() - call.time)}`), " ", call.text);

function ring() {
  if (audio.state !== "running") return;
  const start = audio.currentTime;
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 880 }), new GainNode(audio, { gain: 0.15 })];
  tone.frequency.setValueAtTime(660, start + 0.15);
  volume.gain.setTargetAtTime(0, start + 0.2, 0.08);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(start + 0.6);
}
