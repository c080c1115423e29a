// Evaluates to a list of what a reader of the page would trip over.
(() => {
  const faults = [];
  const name = e => `${e.localName} "${e.textContent.trim().slice(0, 40)}"`;
  const width = document.documentElement.clientWidth;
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
    if (!document.getElementById(a.hash.slice(1))) faults.push(`dead link ${name(a)}`);
  }
  const darkGround = Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128;
  if (darkGround !== matchMedia("(prefers-color-scheme: dark)").matches) faults.push("the page ignores the theme");
  return faults;
})()
