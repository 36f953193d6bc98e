from django.contrib import admin

from crowdplatform.projects.models import Project

admin.site.register(Project)
