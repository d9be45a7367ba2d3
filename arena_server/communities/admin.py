from django.contrib import admin

from arena_server.communities.models import Community
from arena_server.website.admin.base import Admin


@admin.register(Community)
class CommunityAdmin(Admin):
    list_display = ["name", "url", "game", "competition"]
    list_select_related = ["game", "competition"]
    autocomplete_fields = ["competition"]
