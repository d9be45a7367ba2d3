from collections.abc import Callable
from typing import Any

from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin as DjangosUserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from arena_core.errors import InputError
from arena_server.accounts.passwords import link_lifetime, reset_link
from arena_server.ladder.refusals import RefusedError
from arena_server.models import AuditRecord, Token, User
from arena_server.staff.users import ensure_may_save, save_user
from arena_server.website.admin.base import Admin, RecordAdmin, signed_in


@admin.register(User)
class UserAdmin(Admin, DjangosUserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "type", "tier", "patreon_tier", "is_staff", "is_active", "last_login"]
    list_filter = ["type", "tier", "is_staff", "is_active", "memberships__competition"]
    search_fields = ["username"]
    filter_horizontal = []
    readonly_fields = ["date_joined", "last_login"]
    fieldsets = [
        (None, {"fields": ["username", "is_active", "is_staff", "may_host", "date_joined", "last_login"]}),
        ("Quotas", {"fields": ["tier", "extra_requests", "extra_entries"]}),
        ("Arena client", {"fields": ["type", "is_trusted"]}),
    ]
    actions = ["make_reset_links", "make_tokens"]

    def is_deletable(self, row: Any) -> bool:
        return False  # Making one inactive keeps its matches.

    def get_form(
        self, request: HttpRequest, obj: User | None = None, change: bool = False, **options: Any
    ) -> Any:
        usual = super().get_form(request, obj, change=change, **options)

        class Form(usual):  # type: ignore[valid-type,misc]
            def _post_clean(self) -> None:
                super()._post_clean()
                try:
                    ensure_may_save(self.instance, signed_in(request))
                except RefusedError as refusal:
                    self.add_error(None, str(refusal))

        if "is_active" in Form.base_fields:
            Form.base_fields[
                "is_active"
            ].help_text = (
                "Without it they cannot sign in, and their bots are disqualified wherever they still play."
            )
        return Form

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        for line in save_user(obj):
            self.message_user(request, line, messages.WARNING)

    @admin.action(description="Make a password reset link for each")
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        origin = request.build_absolute_uri("/")
        advice = f"Each sets its user's password once, within {link_lifetime().days} days."
        return self._hand_out(request, users, lambda user: reset_link(user, origin), "Reset links", advice)

    @admin.action(description="Make a token for each")
    def make_tokens(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        advice = "Only their hashes are kept, so they cannot be shown again."
        name = f"From {request.user}"[:50]
        return self._hand_out(request, users, lambda user: Token.issue(user, name), "Tokens", advice)

    def _hand_out(
        self,
        request: HttpRequest,
        users: QuerySet[User],
        make: Callable[[User], str],
        title: str,
        advice: str,
    ) -> HttpResponse:
        """In a page, since a message would pass through a cookie."""
        secrets = []
        for user in users:
            try:
                secrets.append((user, make(user)))
                self.log_change(request, user, f"{title} handed out.")
            except InputError as refusal:
                self.message_user(request, str(refusal), messages.ERROR)
        context = self.admin_site.each_context(request) | {
            "title": title,
            "advice": advice,
            "secrets": secrets,
        }
        return render(request, "website/admin_secrets.html", context)


@admin.register(Token)
class TokenAdmin(RecordAdmin):
    list_display = ["__str__", "user", "created"]
    fields = ["user", "name", "created"]
    search_fields = ["user__username", "name"]

    def is_deletable(self, row: Any) -> bool:
        return True


# Providers come from the options, and staff must not vouch for an address or a provider's account.
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])


@admin.register(EmailAddress)
class AddressAdmin(RecordAdmin):
    list_display = ["email", "user", "verified"]
    fields = ["email", "user", "verified"]
    search_fields = ["user__username", "email"]

    def is_deletable(self, row: Any) -> bool:
        return True


@admin.register(SocialAccount)
class ConnectionAdmin(RecordAdmin):
    list_display = ["user", "provider", "last_login"]
    fields = ["user", "provider", "uid", "last_login"]
    search_fields = ["user__username", "uid"]

    def is_deletable(self, row: Any) -> bool:
        return True


@admin.register(AuditRecord)
class AuditRecordAdmin(RecordAdmin):
    list_display = ["created", "by", "competition", "text"]
    list_select_related = ["by", "competition"]
    list_filter = ["competition"]
    search_fields = ["by__username", "text"]
