import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { block, cell } from "../api/support/client.mjs";
import { Daemon, sharedDaemon } from "../api/support/daemon.mjs";
import { COLOURS, sharedBrowser } from "./browser.mjs";

describe("the inspector never shows what is stale as true", () => {
  const daemon = sharedDaemon();
  const open = sharedBrowser(daemon);

  it("reads cells again after a read fails", async (t) => {
    const grid = await daemon.grid("......./......./.......");
    const view = await open(t, grid.name);
    await view.shows("status", "Found");
    await view.breaks("/cells");
    await grid.edit({ set: { shape: block(4, 0) } });
    await view.is("stage", "failed");
    await view.is("route", "old");
    await view.shows("facts", /revision 1/);
    await view.breaks();
    await grid.edit({ set: { shape: block(1, 2) } });
    await view.draws(4, 0, COLOURS.wall);
    await view.shows("facts", /revision 3/);
    assert.equal(await view.page.isVisible("#trouble"), false);
  });

  it("shows an error and nothing of the last grid if the first read fails", async (t) => {
    const [first, second] = [await daemon.grid("..."), await daemon.grid(".#.")];
    const view = await open(t, first.name);
    await view.shows("status", "Found");
    await view.breaks("/cells");
    await view.goTo(second.name);
    await view.shows("trouble", /does not answer/);
    await view.page.click("#retry");
    assert.equal(await view.page.isVisible("#status"), false);
    await view.breaks();
    await view.shows("status", "No way there");
  });

  it("follows a daemon that stops and comes back", async (t) => {
    const own = await new Daemon().start();
    await own.rest("PutGrid", { grid: "g", text: ["....."] });
    const view = await open(t, "g", own);
    await view.shows("cost", "4");
    await own.stop();
    await view.is("route", "old");
    await view.click(2, 0);
    await view.is("route", "failed");
    const next = await new Daemon().start(["--listen", `127.0.0.1:${own.address.port}`]);
    t.after(() => next.stop());
    await next.rest("PutGrid", { grid: "g", text: [".3..."] });
    await view.shows("cost", "4");
    await view.shows("length", "2");
    await view.is("route", "current");
  });

  it("follows the field on view, and the default radius", async (t) => {
    const grid = await daemon.grid("......./......./.......");
    const put = (col) => grid.call("PutField", { field: "f", goals: [{ at: cell(col, 1) }] });
    await put(0);
    const view = await open(t, grid.name);
    await view.choose("Field");
    await view.page.selectOption("#field", "f");
    await view.shows("legend", /6.41 away/);
    await put(3);
    await view.shows("legend", /3.41 away/);
    await grid.call("DeleteField", { field: "f" });
    await view.shows("colours-note", /"f" was deleted/);
    await grid.edit({ setRules: { radius: 0.25 } });
    await view.shows("radius-value", "0.25");
  });

  it("shows every crowd, and one that is replaced at the same tick", async (t) => {
    const grid = await daemon.grid("......./......./.......");
    const put = async (crowd, col) => {
      await grid.call("PutCrowd", { crowd });
      const commands = [{ add: { id: 0, at: cell(col, 2), radius: 0.4 } }];
      await grid.call("StepCrowd", { crowd, tick: 1, dt: 0.1, commands });
    };
    for (let i = 0; i < 20; i++) await put(`c${i}`, 0);
    const view = await open(t, grid.name);
    await view.shows("agents", "20");
    await put("c19", 2);
    await view.draws(2, 2, COLOURS.agent);
  });
});
