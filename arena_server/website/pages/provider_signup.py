"""Someone whom a provider has vouched for, and who has no account yet, chooses a name."""

from typing import Any

from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.views import SignupView
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from arena_server.models import User
from arena_server.website.pages.accounts import NAME_JUST_TAKEN, SignUpForm


class NameForm(SignUpForm):
    """With the rules of any other sign-up."""

    password1 = password2 = None  # type: ignore[assignment]

    def __init__(self, sociallogin: SocialLogin, **options: Any) -> None:
        super().__init__(**options | {"initial": {"username": sociallogin.account.extra_data["username"]}})
        self.sociallogin = sociallogin

    def try_save(self, request: HttpRequest) -> tuple[User, None]:
        """As allauth calls it."""
        self.instance.set_unusable_password()
        self.sociallogin.user = self.instance
        with transaction.atomic():
            self.sociallogin.save(request)
        return self.instance, None


class ChooseAName(SignupView):  # type: ignore[misc]
    form_class = NameForm
    template_name = "website/provider_signup.html"

    def get_context_data(self, **given: Any) -> dict[str, Any]:
        return {"form": given.get("form") or self.get_form(), "provider": self.sociallogin.provider.name}

    def get_authenticated_redirect_url(self) -> str:
        return reverse("my-account")

    def form_valid(self, form: NameForm) -> HttpResponse:
        try:
            response: HttpResponse = super().form_valid(form)
        except IntegrityError:
            form.add_error("username", NAME_JUST_TAKEN)
            response = self.form_invalid(form)
        return response


choose_a_name = ChooseAName.as_view()
