package serve

// mozillaSettings are defaults for Firefox and Thunderbird, whose every start in a desktop is a
// first one. They switch off the greetings that would cover the page or take the keyboard, and the
// reports to Mozilla. A profile's own settings win, and the updates of block lists stay on.
const mozillaSettings = `pref("accessibility.enable_all_cache_domains", true);` + // or the first answer of each kind is empty
	`pref("dom.input_events.security.minNumTicks", 0);` + // or a page drops clicks and keys in its first 100 ms
	`pref("dom.input_events.security.minTimeElapsedInMS", 0);` +
	`pref("browser.aboutwelcome.enabled", false);` +
	`pref("browser.preonboarding.enabled", false);` +
	`pref("termsofuse.bypassNotification", true);` +
	`pref("browser.startup.homepage_override.mstone", "ignore");` +
	`pref("browser.shell.checkDefaultBrowser", false);` +
	`pref("browser.translations.automaticallyPopup", false);` +
	`pref("browser.newtabpage.enabled", false);` +
	`pref("browser.newtab.preload", false);` +
	`pref("browser.startup.page", 0);` +
	`pref("browser.sessionstore.interval", 2000);` + // so that a snapshot need not wait long for its tabs
	`pref("browser.sessionstore.interval.idle", 2000);` +
	`pref("browser.sessionstore.max_resumed_crashes", -1);` + // to Firefox, a start from a snapshot follows a crash
	`pref("toolkit.startup.max_resumed_crashes", -1);` +
	`pref("browser.newtabpage.activity-stream.asrouter.userprefs.cfr.addons", false);` +
	`pref("browser.newtabpage.activity-stream.asrouter.userprefs.cfr.features", false);` +
	`pref("browser.topsites.contile.enabled", false);` +
	`pref("browser.region.network.url", "");` +
	`pref("mail.shell.checkDefaultClient", false);` +
	`pref("mailnews.start_page.enabled", false);` +
	`pref("app.normandy.enabled", false);` +
	`pref("datareporting.policy.dataSubmissionEnabled", false);` +
	`pref("datareporting.healthreport.uploadEnabled", false);` +
	`pref("datareporting.usage.uploadEnabled", false);` +
	`pref("extensions.getAddons.cache.enabled", false);` +
	`pref("network.captive-portal-service.enabled", false);` +
	`pref("network.connectivity-service.enabled", false);`
