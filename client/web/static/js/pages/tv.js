import "../site/shell.js";
import { byId } from "../site/ui/dom.js";
import { Tv } from "../watch/tv.js";

const tv = new Tv((isOn) => {
  byId("theatre").hidden = !isOn;
  byId("off-air").hidden = isOn;
});
byId("skip").onclick = () => tv.skip();
tv.run();
