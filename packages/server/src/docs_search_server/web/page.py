"""The routes of the web page."""

from flask import Blueprint

page = Blueprint("page", __name__)
