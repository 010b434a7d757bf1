// tests/python/examples/test_chat_app.py runs this.
// Usage: gjs -m play.js SCENARIO MODEL [ARGUMENT…]
// The app is started with the model, unless that is empty.

import * as chatting from './chatting.js';
import * as keeping from './keeping.js';
import * as models from './models.js';
import * as senses from './senses.js';
import {use} from './user.js';

const [name, model, ...rest] = ARGV;
const scenario = {...chatting, ...keeping, ...models, ...senses}[name];
use(model ? [model] : [], () => scenario(...rest));
