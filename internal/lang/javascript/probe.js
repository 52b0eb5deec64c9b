// Has Node say what it is. Its value is printed, and node.go reads that as a Node.
(() => {
  const fs = require("fs");
  const maps = fs.existsSync("/proc/self/maps") ? fs.readFileSync("/proc/self/maps", "utf8") : "";
  const folders = (maps.match(/\/.*(?=\/[^/\n]+\.so[.\d]*$)/gm) || []).filter((folder) => !/^(\/usr(\/local)?)?\/lib(64)?(\/|$)/.test(folder));
  return JSON.stringify({ Path: process.execPath, Version: process.versions.node, Libraries: [...new Set(folders)] });
})();
