import GLib from 'gi://GLib';
import System from 'system';

import {Application} from './application.js';

// In GJS 1.74, promises never resolve under a main loop that a promise started, as import() does.
const status = await new Promise(resolve => {
    GLib.idle_add(GLib.PRIORITY_DEFAULT, () => {
        resolve(new Application().run([System.programInvocationName, ...System.programArgs]));
        return GLib.SOURCE_REMOVE;
    });
});
if (status !== 0)
    System.exit(status);
