from django.contrib import admin

from arena_server.payments.models import CreditPack, Purchase
from arena_server.website.admin.base import Admin, RecordAdmin


@admin.register(CreditPack)
class CreditPackAdmin(Admin):
    list_display = ["credits", "price", "product_id"]


@admin.register(Purchase)
class PurchaseAdmin(RecordAdmin):
    list_display = ["created", "user", "credits", "refunded_credits", "order_id"]
    list_select_related = ["user"]
    search_fields = ["user__username", "order_id"]
