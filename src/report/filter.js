const filter = document.getElementById("filter");
const entries = [...document.querySelectorAll("#log article")];
filter?.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const entry of entries) {
    const text = entry.textContent.toLowerCase();
    entry.hidden = !words.every((word) => text.includes(word));
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.getElementById("shown").value = words.length ? `${shown} of ${entries.length}` : "";
});
