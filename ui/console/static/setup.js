// What does not change while the page is open: the language, its strings and the limits.
export const setup = await (await fetch("/console/setup")).json();
