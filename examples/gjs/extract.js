// Takes fields from a note. Usage: gjs -m extract.js MODEL NOTE

import GGML from '../../bindings/gjs/ggml.js';

const TASK = {
    type: 'object',
    properties: {
        person: {type: 'string', maxLength: 40},
        day: {enum: ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday']},
        urgent: {type: 'boolean'},
    },
    required: ['person', 'day', 'urgent'],
    additionalProperties: false,
};

const [path, note] = ARGV;
const session = new GGML.Session({model: await GGML.LanguageModel.load_async(path)});
const request = `Give the person, the day and whether it is urgent, as JSON.\n\nNote: ${note}`;
const reply = await session.send_async(request, {jsonSchema: TASK, temperature: 0});
for (const [field, value] of Object.entries(reply.value))
    print(`${field}: ${value}`);
