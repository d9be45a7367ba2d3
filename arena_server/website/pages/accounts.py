"""Signing up and in, passwords and tokens."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from arena_server.accounts.recent_sign_in import asking_to_sign_in_again
from arena_server.authors.games import default_game
from arena_server.models import Token, User
from arena_server.website.once import acts_once
from arena_server.website.pages.mail import state_of_mail
from arena_server.website.pages.providers import connections_of
from arena_server.website.visitors import SignedIn, within_the_site

MAX_TOKENS = 20
NAME_JUST_TAKEN = "That name has just been taken. If that was you, sign in."


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta(UserCreationForm.Meta):
        model = User
        help_texts = {"username": "Everyone can see it. Letters, digits and @.+-_ only."}


class TokenForm(forms.Form):
    name = forms.CharField(max_length=50, label="What it is for", help_text="Such as laptop, or CI.")


class Login(views.LoginView):
    template_name = "website/login.html"


class PasswordChange(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    """An account that was made through a provider has no old password to ask for."""

    request: SignedIn
    template_name = "website/password_change.html"
    success_url = reverse_lazy("my-account")
    success_message = "Your password is changed."

    def get_form_class(self) -> type[Any]:
        return PasswordChangeForm if self.request.user.has_usable_password() else SetPasswordForm

    def form_valid(self, form: Any) -> HttpResponse:
        if not isinstance(form, PasswordChangeForm) and (again := asking_to_sign_in_again(self.request)):
            return again
        return super().form_valid(form)


class PasswordReset(SuccessMessageMixin, views.PasswordResetConfirmView):  # type: ignore[type-arg]
    template_name = "website/password_reset.html"
    post_reset_login = True
    success_url = reverse_lazy("my-bots")
    success_message = "Your password is set, and you are signed in."


@never_cache
def signup(request: HttpRequest) -> HttpResponse:
    if not settings.OPTIONS.sign_up:
        raise PermissionDenied("Sign-up is closed. Ask staff for an account.")
    form = SignUpForm(request.POST or None)
    if form.is_valid():
        try:
            login(request, form.save())
        except IntegrityError:  # The button was pressed twice, and hashing is slow enough for both to pass.
            form.add_error("username", NAME_JUST_TAKEN)
        else:
            return redirect(within_the_site(request.GET.get("next", "")))
    return render(request, "website/signup.html", {"form": form})


def admin_login(request: HttpRequest) -> HttpResponse:
    if request.user.is_staff:
        return redirect("admin:index")
    if request.user.is_authenticated:
        raise PermissionDenied("The admin is for staff.")
    return views.redirect_to_login(request.GET.get("next") or reverse("admin:index"))


@never_cache
@login_required
@acts_once
def account(request: SignedIn) -> HttpResponse:
    """A new token's key is in this one reply, and in no session or message."""
    form, key = TokenForm(request.POST or None), None
    if form.is_valid():
        if request.user.tokens.count() >= MAX_TOKENS:
            form.add_error(None, f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
        else:
            key, form = Token.issue(request.user, form.cleaned_data["name"]), TokenForm()
    context = {
        "form": form,
        "key": key,
        "tokens": request.user.tokens.order_by("-pk"),
        "game": default_game(),
        "mail": settings.OPTIONS.sends_mail and state_of_mail(request.user),
        "connections": connections_of(request.user),
    }
    return render(request, "website/account.html", context, status=201 if key else 200)


@require_POST
@login_required
def revoke_token(request: SignedIn, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.tokens, pk=pk)
    messages.success(request, f"The token “{token}” no longer works.")
    token.delete()
    return redirect("my-account")
