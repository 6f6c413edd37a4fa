// Runs `takoform host`. With `hold STAGE DIR`, runs a Host that pauses the Operation of Resource "held" at STAGE.
import { createHostCommand } from "../../src/cli/host";
import { startTestHost } from "../support/test-host";

const [mode, stage, dataDir] = process.argv.slice(2);

if (mode === "hold") {
  void startTestHost({ dataDir }).then(async ({ faults }) => {
    const { reached } = faults.holdOperation({ name: "held" }, stage as "queued");
    faults.loseResponse({ method: "POST", when: ({ bodyText }) => bodyText.includes('"held"') });
    console.log("listening");
    console.log(`holding ${(await reached).id}`);
  });
} else {
  void createHostCommand().parseAsync();
}
