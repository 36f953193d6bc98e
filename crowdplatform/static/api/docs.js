const domNode = document.querySelector("#docs");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  // The default sends the schema's address to another site.
  validatorUrl: null,
});
