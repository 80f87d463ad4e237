// The simulated Sota: its pose, its voice and the line that it is saying.
import { microphone } from "./microphone.js";
import { keepOpen } from "./server.js";
import { setup } from "./setup.js";
import { pose } from "./sota.js";
import { audio } from "./sound.js";
import { proposals, station, watch } from "./station.js";
import { isSupplying } from "./supply.js";
import { t, write } from "./words.js";

const REST = { BODY_Y: 0, L_SHOU: -90, L_ELBO: 0, R_SHOU: 90, R_ELBO: 0, HEAD_Y: 0, HEAD_P: 0, HEAD_R: 0 };

export function mount(panel) {
  const [svg, bubble] = [panel.querySelector("#sota"), panel.querySelector("#bubble")];
  pose(svg, REST);
  watch(() => {
    const saying = proposals().find(({ state }) => state === "approved")?.text;
    bubble.hidden = !saying;
    write(bubble.firstChild, saying ?? "");
    write(panel.querySelector("#credit"), station.credit ?? "");
    svg.classList.toggle("stopped", station.stopped);
  });
  if (!setup.simulated) return write(panel.querySelector("h2"), t("robot.real"));

  const speaker = makeSpeaker(svg, panel.querySelector("#sound"));
  keepOpen("/console/robot", (data) => {
    if (data instanceof ArrayBuffer) return speaker.play(data);
    const { angles, silence } = JSON.parse(data);
    if (silence) speaker.hush();
    else pose(svg, angles);
  }, speaker.hush);
}

function makeSpeaker(svg, allow) {
  let playing = null;

  // Any click or key lets the page sound; the button asks for one.
  const offer = () => (allow.hidden = audio.state === "running");
  audio.onstatechange = offer;
  setTimeout(offer, 500);

  function hush() {
    if (playing?.buffer) playing.stop();
    playing = null;
    svg.classList.remove("speaking");
  }

  async function play(wav) {
    hush();
    // A blocked sound would come out at the next click, and every tab behind this one would echo it.
    if (audio.state !== "running" || (document.hidden && !isSupplying() && !microphone.on)) return;
    const source = (playing = audio.createBufferSource());
    const buffer = await audio.decodeAudioData(wav);
    if (playing !== source) return;
    Object.assign(source, { buffer, onended: () => playing === source && hush() });
    source.connect(audio.destination);
    source.start();
    svg.classList.add("speaking");
  }

  return { play, hush };
}
