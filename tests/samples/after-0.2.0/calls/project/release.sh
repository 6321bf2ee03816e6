npm publish
