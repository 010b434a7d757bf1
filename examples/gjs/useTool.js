// Answers with a tool. Usage: gjs -m useTool.js MODEL QUESTION

import GGML from '../../bindings/gjs/ggml.js';

const DEGREES = new Map([['Berlin', 14], ['Oslo', 3], ['Rome', 27]]);
const GET_WEATHER = {
    name: 'get_weather',
    description: 'Tells the weather in a city.',
    parameters: {
        type: 'object',
        properties: {city: {type: 'string', enum: [...DEGREES.keys()]}},
        required: ['city'],
    },
};

const [path, question] = ARGV;
const model = await GGML.LanguageModel.load_async(path);
const session = new GGML.Session({model, tools: [GET_WEATHER]});

// A larger model can decide for itself, without requireCall and forbidCall.
const reply = await session.send_async(question, {requireCall: true, temperature: 0});
for (const call of reply.toolCalls) {
    const {city} = call.arguments;
    print('Calling', call.name, call.argumentsJson);
    session.add_tool_result(call, `It is ${DEGREES.get(city)} degrees in ${city}.`);
}
print((await session.respond_async({forbidCall: true, maxTokens: 64, temperature: 0})).text);
