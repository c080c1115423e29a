// Evaluates, with the print styles on, to a list of what paper would lose.
(() => {
  document.querySelectorAll("details").forEach(d => { d.open = false; });
  const hidden = [...document.querySelectorAll("details > :not(summary)")].filter(e => !e.checkVisibility());
  const faults = hidden.length > 0 ? [`${hidden.length} closed entries are not printed`] : [];
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push("the page is wider than paper");
  return faults;
})()
