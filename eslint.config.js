import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';

const gjsGlobals = [
    'ARGV', 'TextDecoder', 'TextEncoder', 'clearInterval', 'clearTimeout', 'console', 'imports',
    'log', 'logError', 'print', 'printerr', 'setInterval', 'setTimeout',
];

export default [
    {ignores: ['build*/']},
    js.configs.recommended,
    {
        languageOptions: {
            // What GJS 1.74 understands.
            ecmaVersion: 2022,
            globals: Object.fromEntries(gjsGlobals.map(name => [name, 'readonly'])),
        },
        plugins: {stylistic},
        rules: {
            'eqeqeq': 'error',
            'no-shadow': 'error',
            'no-unused-vars': ['error', {argsIgnorePattern: '^_'}],
            'no-var': 'error',
            'prefer-const': 'error',
            'stylistic/comma-dangle': ['error', {
                arrays: 'always-multiline',
                objects: 'always-multiline',
                imports: 'always-multiline',
                functions: 'only-multiline',
            }],
            'stylistic/indent': ['error', 4],
            'stylistic/max-len': ['error', {code: 100}],
            'stylistic/object-curly-spacing': 'error',
            'stylistic/quotes': ['error', 'single', {avoidEscape: true}],
            'stylistic/semi': 'error',
        },
    },
];
