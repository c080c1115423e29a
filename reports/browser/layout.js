// Resolves to a list of what a reader of the page would trip over.
(async () => {
  const faults = [];
  const name = e => `${e.localName} "${e.textContent.trim().slice(0, 40)}"`;
  const width = document.documentElement.clientWidth;

  const target = a => document.getElementById(a.hash.slice(1));
  const link = [...document.links].findLast(a => a.checkVisibility() && target(a)?.closest("details:not([open])"));
  if (link) {
    link.click();
    for (let waits = 0; waits < 100 && !target(link).checkVisibility(); waits++) await new Promise(r => setTimeout(r, 10));
    if (!target(link).checkVisibility()) faults.push(`${name(link)} does not open its entry`);
  }
  document.querySelectorAll("details").forEach(d => { d.open = true; });

  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  if (document.scripts.length > 0) faults.push("the page has a script");
  for (const e of document.querySelectorAll("table, td, pre, dd, p, svg")) {
    const spills = e.localName !== "svg" && e.scrollWidth > e.clientWidth + 1;
    if (spills || e.getBoundingClientRect().right > width + 1) faults.push(`clipped ${name(e)}`);
  }
  for (const e of document.querySelectorAll("svg text")) {
    const text = e.getBoundingClientRect(), plot = e.ownerSVGElement.getBoundingClientRect();
    if (text.left < plot.left - 1 || text.right > plot.right + 1) faults.push(`clipped ${name(e)}`);
  }
  for (const a of document.links) {
    if (!target(a)) faults.push(`dead link ${name(a)}`);
  }
  const darkGround = Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128;
  if (darkGround !== matchMedia("(prefers-color-scheme: dark)").matches) faults.push("the page ignores the theme");
  return faults;
})()
