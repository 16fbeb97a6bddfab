import "../site/shell.js";
