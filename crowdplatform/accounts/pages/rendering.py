from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """This draws every form of the site with the design system's markup."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
