import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build/", "build-*/", "**/dist/", "**/generated/"] },
  js.configs.recommended,
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { ignores: ["server/web/**", "docker/game/public/**"], languageOptions: { globals: globals.node } },
  {
    files: ["server/web/**", "tests/web/**", "docker/game/public/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
