import js from "@eslint/js";

export default [
  { ignores: ["*", "!extension/"] },
  js.configs.recommended,
  {
    rules: {
      // tsc finds undefined names, and knows which ones the plain scripts share.
      "no-undef": "off",
      eqeqeq: "error",
      "prefer-const": "error",
      "max-lines": ["error", 450],
      "no-restricted-properties": [
        "error",
        { property: "innerHTML", message: "Text from pages stays text: use element()." },
        { property: "insertAdjacentHTML", message: "Text from pages stays text: use element()." },
      ],
    },
  },
  { files: ["extension/{shared,content}/*.js"], languageOptions: { sourceType: "script" } },
];
