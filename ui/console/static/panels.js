// Starts a panel once Gradio has put its HTML on the page.
import { translate } from "./words.js";

export async function mount(name, element) {
  const panel = await import(`./${name}.js`);
  translate(element);
  panel.mount(element);
}
