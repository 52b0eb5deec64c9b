// It blocks the first paint, so that a chosen theme never flashes the other.
try {
  const theme = JSON.parse(localStorage.getItem("proofmark.theme"));
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // With storage turned off, the system's theme holds.
}
